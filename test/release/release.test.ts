// What earlier releases offered and stored still works. See README.md.
// One process for all of these: starting one costs more than most of them do.
import t from 'tap'
import './surface.ts'
import './scenes.ts'
import './playbooks.ts'
import './stored.ts'
import './journals.ts'

// As under `npm test`. Run alone, a file has only 30 s.
t.setTimeout(150_000)
