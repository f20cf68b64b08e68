import t from 'tap'
import { repairsOn } from './other-runtimes.ts'

await repairsOn(t, { runtime: 'containerd2' }, /^containerd:\/\/2\./)
