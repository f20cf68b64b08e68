// tap puts its loader into every Node that a test starts, whatever environment the test gives it. The product must run as
// it does for users, and the loader would double the time of each command.
import processOnSpawn from 'process-on-spawn'

processOnSpawn.removeAllListeners()
delete process.env.NODE_OPTIONS
// Node parses that whole file at each start, and no test dials a server that it vouches for.
delete process.env.NODE_EXTRA_CA_CERTS
