import t from 'tap'
import { repairsOn } from './other-runtimes.ts'

await repairsOn(t, { runtime: 'docker', version: '1.22.4' }, /^docker:/)
