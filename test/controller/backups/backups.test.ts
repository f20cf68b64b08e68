// One process for all of these: starting one costs more than most of them do.
import './archive.ts'
import './command.ts'
import './files.ts'
import './playbook.ts'
import './retention.ts'
