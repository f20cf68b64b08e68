import t from 'tap'
import * as layouts from './layouts.ts'
import { resetWithoutImage } from './resetting.ts'
import { labWithProxy, moves, purgesTheProxy, rebootsEveryHost, VIP } from './three-planes.ts'

await labWithProxy('vip')

await t.test('purge-proxy-env', purgesTheProxy)
await t.test('reboot-for-kernel', rebootsEveryHost)
await t.test('doctor names a balancer that is down, and its command starts it', layouts.doctorNamesStoppedBalancer)
await t.test('doctor names a member that is down', layouts.doctorNamesStoppedPod)
await t.test('a control plane is not reset while its join lacks an image', resetWithoutImage)
await t.test('the control plane that holds the VIP moves', (t) => moves(t, { cp1: '10.213.0.51' }, VIP))
