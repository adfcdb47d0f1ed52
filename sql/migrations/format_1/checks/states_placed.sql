-- Format 1 has no states.
from entries where false;
