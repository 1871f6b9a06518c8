"""From strings to the value of a sentinel-augmented transformer."""

import bowsim as bs

texts = ["the quick fox", "a lazy dog", "the fox and the dog"]
E = bs.embed(texts, keywords=["fox", "dog"], numbers=bs.REALS).E
assert E[0][0] == 1 and E[0][1] == 0  # the first text holds "fox" and not "dog"

n, d = bs.Succ(E.rows), E.columns  # one more row, for the sentinel
W = bs.matrix([[1, 0], [0, 2]], bs.REALS, rows=d, columns=d)
phi1, phi2 = bs.ReLU(d, bs.REALS), bs.Maximum(bs.Prod(n, d), bs.REALS)
transformer = bs.Transformer(n, phi1, bs.Attention(Q=W, K=W, V=W), phi2)
model = bs.SentinelTransformer(bs.zeros(d, bs.REALS), transformer)
print(model.answer(E))  # [1.96402758007582 +/- 4.21e-15]
