# Print each station's mean reading, as in "Harbour: 61.5", wettest first.
import pandas as pd

readings = pd.read_csv("rainfall.csv")
