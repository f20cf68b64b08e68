import t from 'tap'
import { strikeRepairs } from './faults.ts'

await strikeRepairs(t, { lab: 'single', disrupted: ['w1'], strikes: 4 })
