import { withSignatures } from '../sign-certificates/find-signer.ts'
import * as specs from './spec.ts'

export const apiServerSans = withSignatures(specs.apiServerSans, ({ sans }) => sans)
