import { argType, required } from '#protocol/spec.ts'
import { madeBy } from '../arguments.ts'
import type { Join } from './model.ts'

export const join = required(madeBy<Join>('plan_join', 'todo'), 'The plan.')

export const endpointType = argType('a name or an address, perhaps with a port, such as api.example:6443', (value) => {
  const [, host, port = '6443'] =
    /^([a-z\d](?:[a-z\d.-]*[a-z\d])?|\[[\da-f:]+\])(?::(\d+))?$/.exec(String(value).toLowerCase()) ?? []
  return host && Number(port) > 0 && Number(port) < 65_536 ? `${host}:${Number(port)}` : undefined
})
