-- Whether the last build had this signature, and left no file that another try might read.
select signature = ? and not exists (from skipped anti join sources on path = source where kind = 'file')
from qsdb_format;
