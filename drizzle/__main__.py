from drizzle.commands import main

main(prog_name="drizzle")
