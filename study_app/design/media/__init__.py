"""The pictures, sounds and videos in a study's texts and questions."""
