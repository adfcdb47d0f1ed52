-- Records the items in `finished` as done.
update build.items
set input_hash = finished.input_hash
from finished
where stage = $stage and items.item = finished.item;
