"""A course with an exam bank, and a learner's moves in review and the exam."""

import html
import re

from lessons.course import library
from lessons.course.competencies import DOMAINS
from tests.lessons.samples import LIVE, QUIZ, write

RIGHT = {
    "Which is yellow?": ["Banana"],
    "Which are red?": ["Strawberry", "Redcurrant"],
    "Put them in order": ["Seed", "Flower", "Fruit"],
    "Which code?": ["-32601"],
}
IDS = ["yellow", "red", "growth", "code"]

MISSION = """
```mission
id: say-hello
title: Say hello
servers: [demo]
goal: Greet someone.
checks:
  - text: Call greet
    match: {tool: greet, ok: true}
solution:
  - method: tools/call
    params: {name: greet, arguments: {name: Ada}}
pitfall:
  - method: tools/list
```
"""
FRUIT = "---\ncompetencies: [primitives]\n---\n" + QUIZ.replace("Some prose.", MISSION)
PREDICT = "# Live\n\n" + LIVE[LIVE.index("## Quiz") :]
#: The quiz's four kinds of question, as a bank.
EVERY_KIND = "---\nexam: true\ncompetencies: [primitives]\n---\n" + QUIZ[QUIZ.index("### ") :]


def bank(each_domain):
    questions = (
        f"### Ask {domain.id} {number} {{#{domain.id}-{number} "
        f"competencies={next(iter(domain.competencies))}}}\n\n"
        "- [x] Yes\n  > why-yes\n- [ ] No\n  > why-no\n\n"
        for domain in DOMAINS
        for number in range(each_domain)
    )
    return "---\nexam: true\n---\n" + "".join(questions)


def study_course(folder, exam=EVERY_KIND):
    files = {"1-basics/1-fruit.md": FRUIT, "1-basics/2-live.md": PREDICT, "9-exam/bank.md": exam}
    return write(folder / "course", files)


def rewrite(file, text):
    file.write_text(text)
    library.reload()


class Tab:
    """A page as it was when it was opened, whose form can be sent any number of times."""

    def __init__(self, client, url, response=None):
        response = response or client.get(url, follow=True)
        assert response.status_code == 200
        self.client, self.html, self.url = client, response.text, response.request["PATH_INFO"]

    @property
    def text(self):
        return " ".join(html.unescape(re.sub("<[^>]+>", "", self.html)).split())

    @property
    def prompt(self):
        return re.search(r'id="quiz-prompt"[^>]*>(.*?)</h', self.html)[1]

    @property
    def options(self):
        pattern = r'(?s)name="answer" value="(\w+)".*?class="option-text"[^>]*>([\w ]+)'
        return {text: token for token, text in re.findall(pattern, self.html)}

    def form(self, *answers, **fields):
        hidden = dict(re.findall(r'type="hidden" name="(\w+)"[^>]* value="([^"]*)"', self.html))
        return hidden | {"answer": [self.options.get(each, each) for each in answers]} | fields

    def send(self, *answers, to=None, **fields):
        response = self.client.post(to or self.url, self.form(*answers, **fields), follow=True)
        return Tab(self.client, "", response)


def quiz(client, question, *answers, slug="fruit"):
    url = f"/lessons/{slug}/"
    return Tab(client, f"{url}?question={question}").send(*answers, to=f"{url}quiz/")


def learn_fruit(client):
    for question, answers in zip(IDS, RIGHT.values(), strict=True):
        quiz(client, question, *answers)


class Sitting:
    def __init__(self, client, form="full"):
        self.client = client
        self.url = Tab(client, "/exam/").send(form=form).url.removesuffix("1/")

    def page(self, number):
        return Tab(self.client, f"{self.url}{number}/")

    def asking(self, prompt):
        return next(tab for tab in map(self.page, range(1, 5)) if tab.prompt == prompt)

    def finish(self):
        return Tab(self.client, f"{self.url}finish/").send()
