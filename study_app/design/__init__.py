"""What a study is: its file, conditions, orders and questions. No Flask and no database."""
