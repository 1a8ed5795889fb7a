"""A small course for testing pages, so that no test depends on the bundled lessons' wording."""

QUIZ = """\
# Fruit

Some prose.

## Check yourself

### Which is yellow? {#yellow}

- [x] Banana
  > why-banana
- [ ] Cherry
  > why-cherry
- [ ] Damson
  > why-damson

### Which are red? {#red}

- [x] Strawberry
  > why-strawberry
- [x] Redcurrant
  > why-redcurrant
- [ ] Lime
  > why-lime

### Put them in order {#growth}

1. Seed
2. Flower
3. Fruit

> why-order

### Which code? {#code}

Answer: `-32601`

> why-code
"""

LIVE = """\
# Live

```mcp
title: Say who I am
method: tools/call
params: {name: whoami}
```

## Quiz

### What comes back? {#predict}

```mcp
method: tools/call
params: {name: greet, arguments: {name: Zebedee}}
```

- [x] A greeting
  > why-greeting
- [ ] An error
  > why-error
"""

SECTIONS = (f"## Part {number}\n\n" + "Words to fill the page.\n\n" * 25 for number in range(1, 5))
PLAIN = f"# Plain\n\n```text\n{'wide ' * 80}\n```\n\n{''.join(SECTIONS)}"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def sample_course(folder):
    lessons = {"1-fruit.md": QUIZ, "2-plain.md": PLAIN, "3-live.md": LIVE}
    return write(folder / "course", {f"1-basics/{name}": text for name, text in lessons.items()})
