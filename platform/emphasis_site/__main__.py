from emphasis_site.cli import main

main()
