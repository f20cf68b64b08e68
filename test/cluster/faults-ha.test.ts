import t from 'tap'
import { strikeRepairs } from './faults.ts'

await strikeRepairs(t, { lab: 'ha', disrupted: ['cp3', 'w1'], strikes: 16 })
