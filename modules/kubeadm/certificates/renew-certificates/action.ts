import { withSignatures } from '../sign-certificates/find-signer.ts'
import * as specs from './spec.ts'

export const renewCertificates = withSignatures(specs.renewCertificates, () => [])
