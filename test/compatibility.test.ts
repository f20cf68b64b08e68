// What earlier releases offered and stored still works. See release/README.md.
// It is the longest file, and has a name that makes tap start it early.
// One process for all of these: starting one costs more than most of them do.
import t from 'tap'
import './release/surface.ts'
import './release/scenes.ts'
import './release/playbooks.ts'
import './release/stored.ts'
import './release/journals.ts'

// As under `npm test`. Run alone, a file has only 30 s.
t.setTimeout(200_000)
