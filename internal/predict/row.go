package predict

import "github.com/mostnet/mostnet/internal/feature"

// Encoder gives the encoder of the model's transform.
func (e *Engine) Encoder() *feature.Encoder { return e.encoder }
