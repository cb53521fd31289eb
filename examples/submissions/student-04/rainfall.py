import pandas as pd

df = pd.read_csv("rainfall.csv").dropna()
by_station = df.groupby("station").rain_mm.mean().round(1)
for name in by_station.sort_values(ascending=False).index:
    print(name + ":", by_station[name])
