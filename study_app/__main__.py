from study_app.commands import main

main(prog_name="drizzle-study")
