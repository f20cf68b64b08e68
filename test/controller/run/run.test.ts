// One process for all of these: starting one costs more than most of them do.
import t from 'tap'
import './stop.ts'
import './cluster-lock.ts'
import './halt.ts'
import './hosts.ts'
import './resume.ts'
import './rollback.ts'
import './bundles.ts'
import './play-loops.ts'
import './put-back.ts'
import './stages.ts'
import './exec.ts'
import './settings.ts'
import './jobs.ts'
import './read-ahead.ts'

// Many of them wait for a signal or a lock.
t.jobs = 3
