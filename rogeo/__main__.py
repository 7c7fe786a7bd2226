import sys


def main() -> None:
    """Kept this small so that Ctrl-C is handled from the start, while the rest still loads."""
    try:
        from rogeo.cli.main import main as run_command

        run_command()
    except KeyboardInterrupt:
        print("Stopped.", file=sys.stderr)
        sys.exit(130)


if __name__ == "__main__":
    main()
