# One control plane, with no controlPlaneEndpoint.
planes=(cp1) workers=(w1 w2)
