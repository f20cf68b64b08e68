// One process for all of these: starting one costs more than most of them do.
import './baseline.ts'
import './history.ts'
import './server.ts'
import './schedule.ts'
import './command.ts'
