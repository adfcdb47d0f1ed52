-- One item per entry with measured interfaces.
select entry_id as item, concat(measuring.input_hash, measuring.version, model.input_hash) as inputs, cost
from (select entry_id, count(*) as cost from build.measured group by entry_id)
join build.items as measuring on measuring.stage = 'interfaces' and measuring.item = entry_id
join build.items as model on model.stage = 'model'
order by entry_id;
