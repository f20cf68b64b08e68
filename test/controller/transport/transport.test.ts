// One process for all of these: starting one costs more than most of them do.
import './agent.ts'
import './upload.ts'
import './old-cpu.ts'
import './ssh.ts'
