import { withSignatures } from '../../certificates/sign-certificates/find-signer.ts'
import { namesInMapping } from '../mapping.ts'
import * as specs from './spec.ts'

export const checkAddressChange = withSignatures(specs.checkAddressChange, namesInMapping)
