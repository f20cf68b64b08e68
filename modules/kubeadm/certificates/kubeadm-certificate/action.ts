import { withSignatures } from '../sign-certificates/find-signer.ts'
import * as specs from './spec.ts'

export const kubeadmCertificate = withSignatures(specs.kubeadmCertificate, ({ add_sans }) => add_sans)
