// One process for all of these: starting one costs more than most of them do.
import './gone-host.ts'
import './preflight.ts'
import './same-node.ts'
