def count_words(text):
    counts = {}
    for word in text.lower().split():
        counts[word] = counts.get(word, 0) + 1
    return counts


def show(counts):
    for word in sorted(counts):
        print(f"{word}: {counts[word]}")
