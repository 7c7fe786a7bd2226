import sys


def main() -> None:
    """Run the command. It imports inside the `try`, so that Ctrl-C is handled from the start."""
    try:
        from rogeo.cli import main as run_command

        run_command()
    except KeyboardInterrupt:
        print("Stopped.", file=sys.stderr)
        sys.exit(130)


if __name__ == "__main__":
    main()
