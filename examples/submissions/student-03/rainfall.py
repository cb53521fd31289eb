import pandas as pd

readings = pd.read_csv("rainfall.csv").fillna(0)
means = readings.groupby("station")["rain_mm"].mean()
for station, mean in means.sort_values(ascending=False).items():
    print(f"{station}: {mean:.1f}")
