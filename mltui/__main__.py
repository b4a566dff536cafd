from mltui.cli.main import main

main()
