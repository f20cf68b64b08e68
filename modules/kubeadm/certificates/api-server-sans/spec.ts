import type { Signing, Unsigned } from '#protocol/signing.ts'
import { defineSpec, signature } from '#protocol/spec.ts'
import { preflight } from '../../arguments.ts'
import { sans } from '../arguments.ts'

export const apiServerSans = defineSpec({
  name: 'api_server_sans',
  about: "Adds names to the API server's certificate, and waits until it is served.",
  args: { sans, preflight },
  agent: signature<Signing, Unsigned>(),
})
