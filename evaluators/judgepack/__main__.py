from judgepack.cli import main

main()
