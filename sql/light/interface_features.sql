-- The features that are read without the classifier.
select interface_id, entry_id, area, b_excess from source.interface_features;
