from askalign.cli import main

main()
