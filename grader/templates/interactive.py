# {{title}}


def main() -> None:
    # flush sends each line at once, as a dialogue needs.
    n: int = int(input().split()[0])
    print(n, flush=True)


main()
