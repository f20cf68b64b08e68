import t from 'tap'
import { NodemendError } from '#lib/errors.ts'
import { CONTROL_PLANE, hostWith } from '../test/agent/cluster/fake-cluster.ts'
import { healthPlanner } from './node-health.ts'
import { webhooks } from './webhook/collect.ts'

t.test('a reading that crashes or times out has failed, unlike one whose source is down', async (t) => {
  const host = await hostWith(t, CONTROL_PLANE)
  const hasFailed = async (error, { isReady = true } = {}) => {
    const text = async () => isReady || Promise.reject(error)
    const api = () => ({ text, list: () => Promise.reject(error) })
    const { result } = await healthPlanner({ webhooks })({ facts: ['webhooks'] }, { ...host, api })
    t.ok(result.missing.webhooks)
    return result.failed.includes('webhooks')
  }
  t.equal(await hasFailed(new TypeError('x is undefined')), true)
  t.equal(await hasFailed(new NodemendError('timeout', 'no answer in 7 s')), true)
  t.equal(await hasFailed(new NodemendError('api-unreachable', 'no answer in 6 s')), true)
  t.equal(await hasFailed(new NodemendError('api-unreachable', 'refused'), { isReady: false }), false)
  t.equal(await hasFailed(new NodemendError('api-error', 'forbidden')), false)
})
