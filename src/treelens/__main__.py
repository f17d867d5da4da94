from treelens.cli.main import main

main()
