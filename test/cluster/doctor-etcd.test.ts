import t from 'tap'
import { ensureLab, spoilLab } from '../lab/lab.ts'
import { tellsDamageApart } from './damaging-etcd.ts'

await ensureLab('ha')
spoilLab()
await tellsDamageApart(t)
