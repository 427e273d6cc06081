package network

// Average sets mean to a committee's answer, the mean of its members' outputs.
// predict writes one member's. spare is as long as mean.
func Average(members int, mean, spare []float32, predict func(member int, outputs []float32)) {
	predict(0, mean)
	if members == 1 {
		return
	}
	for member := 1; member < members; member++ {
		predict(member, spare)
		for i, output := range spare {
			mean[i] += output
		}
	}
	for i := range mean {
		mean[i] /= float32(members)
	}
}
