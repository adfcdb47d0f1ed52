-- Records where the files of the claims in `outcomes` now are.
update build.readings
set home = outcomes.home
from outcomes
where readings.claim = outcomes.claim and readings.home <> outcomes.home;

update entries
set source = outcomes.home
from build.readings
join outcomes using (claim)
where entries.entry_id = readings.entry_id and outcome = 'same' and source <> outcomes.home;
