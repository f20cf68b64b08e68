import t from 'tap'
import { ensureLab } from '../lab/lab.ts'
import * as layouts from './layouts.ts'
import { moves, VIP } from './three-planes.ts'

await ensureLab('vip')

await t.test('doctor names a balancer that is down, and its command starts it', layouts.doctorNamesStoppedBalancer)
await t.test('doctor names a member that is down', layouts.doctorNamesStoppedPod)
await t.test('the control plane that holds the VIP moves', (t) => moves(t, { cp1: '10.213.0.51' }, VIP))
