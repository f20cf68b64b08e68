// One process for all of these: starting one costs more than most of them do.
import './cli/cli.ts'
import './secrets/masking.ts'
import './secrets/outputs.ts'
import './topology/assemble.ts'
import './topology/command.ts'
