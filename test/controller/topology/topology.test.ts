// One process for all of these: starting one costs more than most of them do.
import './assemble.ts'
import './command.ts'
