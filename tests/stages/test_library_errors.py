"""Plain words for the libraries' own errors, and causes that lie behind a `try` or a check.

A script's statements are joined by ` ; `. The cause is the one that ends in `#!`, or else the last.
"""
# ruff: noqa: E501 - a case reads best on one line.

import os
from pathlib import Path
from unittest.mock import patch

import pytest

from causeline import Document, Settings, Stage, diagnose
from causeline.explain import explain
from causeline.explain.catalogue import gaps_in, load_catalogue
from causeline.stages.cause.patterns.table import entries

# Another interpreter, to try older versions of the libraries.
PYTHON = os.environ.get("CAUSELINE_TEST_DATA_PYTHON")
PETS = "name,age,kg,kind\nAda,3,4.5,0\nBo,5,2.25,1\nCy,2,3.5,0\n"
STARTS = {
    "DF": "import pandas as pd ; df = pd.read_csv('pets.csv')",
    "NP": "import numpy as np ; a = np.array([4.0, 9.0, 25.0])",
    "PLT": "import matplotlib.pyplot as plt",
    "SK": "from sklearn.linear_model import LinearRegression, LogisticRegression ; from sklearn import metrics",
}
LOAD = "def load():\n  try:\n    return df['Age'] #!\n  except KeyError:\n    print('no')"

CASES = [
    ("wrong-targets", "SK ; DF ; LogisticRegression().fit(df[['age']], df['kg'])"),
    ("wrong-targets.score", "SK ; metrics.accuracy_score([0, 1], [0.2, 0.9])"),
    ("wrong-targets.score", "SK ; DF ; m = LogisticRegression().fit(df[['age']], df.kind) ; p = m.predict_proba(df[['age']]) #! ; metrics.accuracy_score(df.kind, p)"),
    ("wrong-targets", "SK ; DF ; y = df['kg'] ; m = LogisticRegression() #! ; m.fit(df[['age']], y)"),
    ("wrong-targets", "SK ; DF ; y = df['age'] / 2 #! ; m = LogisticRegression() ; m.fit(df[['kg']], y)"),
    ("wrong-targets.one-class", "SK ; LogisticRegression().fit([[1], [2]], [1, 1])"),
    ("wrong-targets.several-classes", "SK ; metrics.f1_score([0, 1, 2], [0, 1, 2])"),
    ("wrong-targets.unseen", "from sklearn.preprocessing import LabelEncoder ; LabelEncoder().fit(['a']).transform(['b'])"),
    ("model-not-ready", "SK ; m = LinearRegression() ; m.predict([[1]])"),
    ("model-not-ready.attribute", "SK ; m = LinearRegression() ; m.coef_"),
    ("library-attribute.near", "SK ; m = LinearRegression().fit([[1], [2]], [1, 2]) ; m.coeff_"),
    ("model-not-ready.class", "SK ; m = LinearRegression #! ; m.fit([[1], [2]], [1, 2])"),
    ("too-few-rows", "from sklearn.neighbors import KNeighborsClassifier as K ; K().fit([[1], [2]], [0, 1]).predict([[1]])"),
    ("too-few-rows.sample", "DF ; df.sample(10)"),
    ("needs-one-number", "from math import log ; DF ; log(df['kg'])"),
    ("needs-one-number", "import math ; NP ; math.sin(a)"),
    ("needs-one-number.convert", "DF ; int(df['age'])"),
    ("needs-one-number.round", "NP ; round(a, 2)"),
    ("needs-one-number.other", "NP ; range(a)"),
    ("needs-one-number.format", "NP ; print(f'{a:.2f}')"),
    ("needs-one-number.format", "DF ; mean = df[['age']].mean() #! ; print(f'{mean:.2f}')"),
    ("needs-one-number.already", "NP ; a[0][1]"),
    ("not-for-calling", "DF ; df.shape()"),
    ("not-for-calling.square", "DF ; df.loc(0, 'age')"),
    ("not-for-calling.square", "NP ; a(0)"),
    ("not-for-calling.setter", "PLT ; fig, ax = plt.subplots() ; ax.title('Growth')"),
    ("not-for-calling.replaced", "PLT ; plt.xlabel = 'x' #! ; plt.xlabel('y')"),
    ("plot-parts", "PLT ; fig, ax = plt.subplots(2, 2) ; ax[0].plot([1])"),
    ("plot-parts.flat", "PLT ; fig, ax = plt.subplots(1, 2) ; ax[0, 1]"),
    ("plot-parts.single", "PLT ; fig, ax = plt.subplots() ; ax[0]"),
    ("plot-parts.pair", "PLT ; ax = plt.subplots() #! ; ax.plot([1])"),
    ("plot-parts.one-result", "PLT ; fig, ax = plt.subplot()"),
    ("plot-parts.needs-set", "PLT ; fig, ax = plt.subplots() ; ax.xlabel('x')"),
    ("plot-parts.no-set", "PLT ; plt.set_title('x')"),
    ("plot-parts.import", "import matplotlib as plt #! ; plt.plot([1])"),
    ("array-misfit", "NP ; a[3]"),
    ("array-misfit.too-many", "NP ; a[0, 1]"),
    ("array-misfit.position", "NP ; a[len(a) / 2]"),
    ("array-misfit.position", "DF ; data = df.to_numpy() #! ; data['age']"),
    ("array-misfit.reshape", "NP ; a.reshape(2, 2)"),
    ("array-misfit.ragged", "NP ; np.array([[1, 2], [3]])"),
    ("array-misfit.one-place", "NP ; a[0] = [1, 2]"),
    ("array-misfit.whole-numbers", "NP ; b = np.arange(3) ; b /= 2"),
    ("array-misfit.list", "NP ; [1, 2, 3][a > 5]"),
    ("array-misfit.power", "NP ; a ^ 2"),
    ("array-misfit.singular", "NP ; np.linalg.inv(np.ones((2, 2)))"),
    ("needs-a-list", "NP ; np.zeros(2, 3)"),
    ("needs-a-list", "DF ; pd.concat(df, df)"),
    ("needs-a-list.columns", "DF ; df['age', 'kg']"),
    ("needs-a-list.one", "DF ; df['name'].isin('Bo')"),
    ("needs-a-list.table", "DF ; pd.DataFrame({'a': 1})"),
    ("needs-a-list.rows", "SK ; LinearRegression().fit([[1], [2]], [1, 2]).predict([3])"),
    ("label-or-position", "DF ; df[0]"),
    ("label-or-position.row", "DF ; old = df[df['age'] > 4] ; old['age'][0]"),
    ("label-or-position.beyond", "DF ; df.iloc[7]"),
    ("label-or-position.iloc", "DF ; df.iloc[:, 'age']"),
    ("label-or-position.loc", "DF ; df.loc[:, 0:1]"),
    ("label-or-position.both", "DF ; df[0:2, 1]"),
    ("column-method", "DF ; df['name'].upper()"),
    ("column-method.date", "DF ; df['name'].year"),
    ("column-method.not-text", "DF ; df['age'].str.upper()"),
    ("column-method.not-dates", "DF ; df['name'].dt.year"),
    ("column-method.table", "DF ; df[['age']].unique()"),
    ("column-method.append", "DF ; df.append({'age': 1})"),
    ("column-method.list", "NP ; a.append(3)"),
    ("column-method.sort", "DF ; df.sort('age')"),
    ("column-method.names", "DF ; for row in df: #!\n  row['age']"),
    ("column-method.pairs", "DF ; for row in df.iterrows(): #!\n  row['age']"),
    ("column-method.apply", "DF ; def f(row):\n  return row['age'] ; df.apply(f)"),
    ("table-misfit", "DF ; df.merge(pd.DataFrame({'z': [1]}))"),
    ("table-misfit.keys", "DF ; df.merge(pd.DataFrame({'age': ['1']}), on='age')"),
    ("table-misfit.comparison", "DF ; df[df['age'] > '3']"),
    ("table-misfit.date", "DF ; pd.to_datetime(df['name'])"),
    ("table-misfit.row", "DF ; df.loc[3] = [1, 2]"),
    ("table-misfit.width", "DF ; df['x'] = df[['age', 'kg']] * 2"),
    ("table-misfit.names", "DF ; pd.DataFrame([[1, 2]], columns=['a'])"),
    ("table-misfit.names", "DF ; NP ; pd.DataFrame(a, columns=['x', 'y'])"),
    ("table-misfit.query", "DF ; df.query('name == Ada')"),
    ("column-as-condition.joined-first", "DF ; df[df['kg'] > 1 & df['kg'] < 4]"),
    ("column-as-condition.joined-first", "NP ; a[a > 1 | a < 20]"),
    ("rejected-argument.missing", "DF ; df.sort_values()"),
    ("rejected-argument.too-many", "DF ; df['age'].sort_values('age')"),
    ("missing-column.near", "DF ; wanted = ['age', 'KG'] #! ; df[wanted]"),
    ("lost-column", "DF ; means = df[['age', 'kg']].mean(axis=1) #! ; means['age']"),
    ("missing-label.one-column", "DF ; ages = df['age'] ; ages['age']"),
    ("missing-values.infinite", "SK ; DF ; df['a'] = df.kg / df.kind #! ; df['b'] = df.kg / df.age ; LinearRegression().fit(df[['a', 'b']], df.kg)"),
    ("missing-values", "SK ; DF ; df['kg'] = df['kg'].shift(1) ; df['kg'] = df['kg'].fillna(df['age'][1:]) #! ; LinearRegression().fit(df[['kg']], df.age)"),
    ("missing-values", "SK ; DF ; df['n'] = pd.to_numeric(df['name'], errors='coerce') #! ; df = df.dropna(subset='kg') ; LinearRegression().fit(df[['n']], df.age)"),
    ("missing-label.numbered", "DF ; df.loc['Ada']"),
    ("missing-label.near", "DF ; df.describe().loc['means', 'age']"),
    ("missing-column", "DF ; df = pd.get_dummies(df, columns=['name'], drop_first=True) #! ; df['name_Ada']"),
    ("lost-column", "DF ; old = df['age'] > 2 #! ; old['name']"),
    ("lost-column", "DF ; df = pd.get_dummies(df['name']) #! ; df['age']"),
    ("column-method.not-dates", "DF ; df['day'] = '2020-01-02' ; pd.to_datetime(df['day']) #! ; df['day'].dt.year"),
    ("column-method.not-dates", "DF ; df['day'] = pd.to_datetime(df['age']).dt.strftime('%Y') #! ; df['day'].dt.year"),
    ("text-in-data.given", "DF ; df['name'] = df['name'].str.strip() #! ; df['name'].mean()"),
    ("text-in-data.given", "SK ; DF ; y = df['name'] #! ; LinearRegression().fit(df[['age']], y)"),
    ("needs-rows", "SK ; DF ; from sklearn.preprocessing import StandardScaler ; s = StandardScaler() ; X = s.fit(df[['age']]) #! ; s.transform(df[['age']]) ; LinearRegression().fit(X, df.kg)"),
    ("needs-rows.single", "SK ; DF ; guess = df['kg'].mean() #! ; metrics.mean_squared_error(df.kg, guess)"),
    ("needs-one-number.format", "DF ; mean = df.mean(numeric_only=True) #! ; print(f'{mean:.2f}')"),
    ("wrong-dimensions.swapped", "SK ; DF ; from sklearn.model_selection import train_test_split ; a, b, c, d = train_test_split(df.kg, df[['age']]) #! ; LinearRegression().fit(a, c)"),
    ("wrong-targets", "SK ; DF ; X = df[['kg']] ; LogisticRegression().fit(X, X)"),
    ("wrong-targets.score", "SK ; DF ; m = LogisticRegression().fit(df[['age']], df.kind) ; p = m.predict_proba(df[['age']])[:, 1] #! ; metrics.accuracy_score(df.kind, p)"),
    ("library-attribute", "DF ; ages = df['age'].values #! ; ages.idxmax()"),
    ("library-error.earlier", "DF ; df = pd.read_csv('pets.csv', chunksize=2) #! ; df['age']"),
    ("no-such-file.near", "DF ; def load(path):\n  return pd.read_csv(path) ; load('pet.csv')"),
    ("column-as-condition.if", "DF ; top = df[['age', 'kg']].max() #! ; if top > 4: pass"),
    ("column-as-condition.if", "DF ; ages = df['age'].sort_values() ; if ages > 4: pass"),
    ("rows-mixed-up", "SK ; DF ; old = df[df.age > 2] ; X = old[['age']] ; y = df['kg'] #! ; LinearRegression().fit(X, y)"),
    ("empty-data", "DF ; def odd(s):\n  return s > 90 ; mask = odd(df.age) ; kept = df[mask] #! ; kept['age'].iloc[0]"),
    ("caught-error", f"DF ; {LOAD} ; load().mean()"),
    ("caught-error", f"DF ; {LOAD} ; def top(x):\n  try:\n    return x.min(), 1\n  except Exception:\n    return None, None ; a, b = top(load()) ; round(a)"),
    ("caught-error.unset", "DF ; try:\n  ages = df['Age'] #!\nexcept KeyError:\n  pass ; print(ages)"),
    ("failed-check", "DF ; old = df[df['age'] > 90] #! ; if old.empty:\n  raise ValueError('none')"),
    ("failed-check", "DF ; df = pd.read_csv('pets.csv', index_col=0) #! ; if 'name' not in df:\n  raise KeyError"),
    ("failed-check.else", "DF ; found = [c for c in df if 'Age' in c] #! ; if found:\n  pass\nelse:\n  raise ValueError"),
    ("uncaught-raise.tested", "DF ; df = pd.read_csv('pets.csv', index_col=0) ; if 'size' not in df:\n  raise KeyError('size')"),
]  # fmt: skip


FIT = "SK ; DF ; X, y = df[['age']], df['kg'] ; m = LinearRegression()"
# Here the rules take part too. Each script has one mistake, though several of its lines fail.
SINGLE_MISTAKES = [
    f"{FIT} ; m.predict(X) #! ; print(m.coef_)",
    f"{FIT} ; m.fit(df[['age', 'kg']][['age']], y) ; part = X.head(2) ; p = m.predict(part.head(1)) #! ; metrics.r2_score(part, p) ; metrics.max_error(part, p)",
    "DF ; df = df.drop(columns='age') #! ; print(df['age']) ; print(df['age'].max())",
    "DF ; df = pd.read_csv('pets.csv', usecols=['name']) #! ; print(df['age']) ; print(df['kg'])",
    "DF ; df = pd.read_csv('pets.csv', header=None) #! ; print(df['age']) ; print(df['kg'])",
    "DF ; df = df.dropna(inplace=True) #! ; print(df['age']) ; print(df.head())",
    "DF ; print(df[df['kg'] > 1 & df['kg'] < 4])",
    "DF ; df = df['age'].dropna() #! ; print(df['name']) ; print(df['kg']) ; print(df['age'])",
    "DF ; print(df.sort_value('age'))",
    "SK ; DF ; from sklearn.model_selection import train_test_split ; X_train, y_train, X_test, y_test = train_test_split(df[['age']], df.kg) #! ; m = LinearRegression().fit(X_train, y_train) ; m.score(X_test, y_test)",
]  # fmt: skip


def written(tmp_path, script):
    """Return the script as a document beside its table, and the line of its cause."""
    (tmp_path / "pets.csv").write_text(PETS)
    lines = (
        " ; ".join(STARTS.get(each, each) for each in script.split(" ; ")).replace(" ; ", "\n").split("\n")
    )
    cause = next((number for number, line in enumerate(lines, 1) if line.endswith("#!")), len(lines))
    return Document("\n".join(lines), tmp_path / "script.py"), cause


@pytest.mark.parametrize("script", SINGLE_MISTAKES)
def test_one_mistake_is_one_finding_whether_foreseen_or_seen(tmp_path, script):
    document, cause = written(tmp_path, script)
    settings = Settings(run="always", python=PYTHON and Path(PYTHON), stages={*Stage} - {Stage.MODEL})

    found = [(each.certainty, each.cause.line) for each in diagnose(document, settings).findings]

    assert found == [("proven", cause)]


@pytest.mark.parametrize(("message", "script"), CASES)
def test_it_is_told_in_plain_words_at_its_cause(tmp_path, message, script):
    document, cause = written(tmp_path, script)
    stages = {Stage.SYNTAX, Stage.RUN, Stage.CAUSE}
    settings = Settings(run="always", python=PYTHON and Path(PYTHON), stages=stages, trial_seconds=0)
    with patch("causeline.explain.explain", wraps=explain) as spy:
        finding = diagnose(document, settings).findings[0]
    mistake = spy.call_args_list[0].args[0]

    assert (f"{finding.rule}.{mistake.variant}".rstrip("."), finding.cause.line) == (message, cause)


def test_a_new_column_is_called_by_its_own_name(tmp_path):
    script = "DF ; df['band'] = pd.cut(df['kg'], 2, labels=['a', 'b']) ; df['band'].astype(float)"
    settings = Settings(
        run="always", python=PYTHON and Path(PYTHON), stages={Stage.SYNTAX, Stage.RUN, Stage.CAUSE}
    )

    assert "text in `'band'`" in diagnose(written(tmp_path, script)[0], settings).findings[0].message


def test_every_entry_has_a_case_and_a_translation_with_the_same_gaps():
    def gaps(message):
        return [
            gaps_in(text)
            for text in (message.headline, "".join(message.story), message.question, message.fix)
        ]

    cased = {message for message, _ in CASES}
    assert {each.message for each in entries() if each.rank.startswith("data")} <= cased
    for rule, _, variant in (each.partition(".") for each in cased):
        ours, theirs = (load_catalogue(language).message(rule, variant) for language in ("en", "zh-cn"))
        assert (ours.headline != theirs.headline, gaps(ours)) == (True, gaps(theirs)), (rule, variant)
