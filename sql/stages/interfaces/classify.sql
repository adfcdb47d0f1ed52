-- Stores the features in new_features, and the classifier's verdict on them beside the operators in new_operators.
insert into interface_features by name from new_features;
insert into interface_scores by name
from new_operators join classifier_log_odds('new_features') using (interface_id)
order by entry_id, interface_id;
