package main

import "math"

// function is a problem with a known answer. Its parameters run from 0 to 1.
type function struct {
	name               string
	parameters, trials int
	// choices, unless 0, makes the last parameter a choice of so many words. It
	// is then given as 0, 1, 2 and so on.
	choices int
	// loss is to be minimized, and is 0 at its best. With NaN the trial fails.
	loss objective
	// noise is the standard deviation that is added to each loss.
	noise float64
	// excess, unless nil, must be at most 0.
	excess objective
	// further are more losses. The figure is then the hypervolume between the
	// front and reference.
	further   []objective
	reference []float64
}

type objective func(x []float64) float64

var functions = []function{
	{name: "branin", parameters: 2, trials: 40, loss: branin},
	{name: "hartmann6", parameters: 6, trials: 40, loss: hartmann6},
	{name: "rosenbrock3", parameters: 3, trials: 40, loss: rosenbrock},
	{name: "ackley4", parameters: 4, trials: 40, loss: ackley},
	{name: "idle", parameters: 12, trials: 40, loss: branin},
	{name: "cliff", parameters: 4, trials: 40, loss: cliff},
	{name: "failures", parameters: 4, trials: 40, loss: failures},
	{name: "noise", parameters: 4, trials: 40, loss: bowl, noise: 0.1},
	{name: "choice", parameters: 4, trials: 40, choices: 5, loss: choice},
	{name: "limit", parameters: 4, trials: 40, loss: limitedLoss, excess: limitedExcess},
}

var fronts = []function{
	zdt("zdt1", func(ratio, _ float64) float64 { return 1 - math.Sqrt(ratio) }),
	zdt("zdt2", func(ratio, _ float64) float64 { return 1 - ratio*ratio }),
	zdt("zdt3", func(ratio, x float64) float64 { return 1 - math.Sqrt(ratio) - ratio*math.Sin(10*math.Pi*x) }),
	{name: "branin_currin", parameters: 2, trials: 60, loss: branin, further: []objective{currin}, reference: []float64{18, 6}},
	{name: "dtlz2", parameters: 6, trials: 60, loss: dtlz2(math.Cos, math.Cos), reference: []float64{1.5, 1.5, 1.5},
		further: []objective{dtlz2(math.Cos, math.Sin), dtlz2(math.Sin, func(float64) float64 { return 1 })}},
}

func square(x float64) float64 { return x * x }

// branin has two parameters. Any further ones are idle.
func branin(x []float64) float64 {
	a, b := 15*x[0]-5, 15*x[1]
	return square(b-5.1*square(a/2/math.Pi)+5*a/math.Pi-6) + 10*(1-1/(8*math.Pi))*(math.Cos(a)+1)
}

func hartmann6(x []float64) float64 {
	wells := [4]struct {
		depth             float64
		sharpness, centre [6]float64
	}{
		{1, [6]float64{10, 3, 17, 3.5, 1.7, 8}, [6]float64{0.1312, 0.1696, 0.5569, 0.0124, 0.8283, 0.5886}},
		{1.2, [6]float64{0.05, 10, 17, 0.1, 8, 14}, [6]float64{0.2329, 0.4135, 0.8307, 0.3736, 0.1004, 0.9991}},
		{3, [6]float64{3, 3.5, 1.7, 10, 17, 8}, [6]float64{0.2348, 0.1451, 0.3522, 0.2883, 0.3047, 0.6650}},
		{3.2, [6]float64{17, 8, 0.05, 10, 0.1, 14}, [6]float64{0.4047, 0.8828, 0.8732, 0.5743, 0.1091, 0.0381}},
	}
	loss := 3.32237
	for _, well := range wells {
		distance := 0.0
		for d := range x {
			distance += well.sharpness[d] * square(x[d]-well.centre[d])
		}
		loss -= well.depth * math.Exp(-distance)
	}
	return loss
}

func rosenbrock(x []float64) (loss float64) {
	for d := range len(x) - 1 {
		a, b := 4*x[d]-2, 4*x[d+1]-2
		loss += 100*square(b-a*a) + square(1-a)
	}
	return loss
}

func ackley(x []float64) float64 {
	squares, waves := 0.0, 0.0
	for _, u := range x {
		a := 15*u - 5
		squares, waves = squares+a*a/float64(len(x)), waves+math.Cos(2*math.Pi*a)/float64(len(x))
	}
	return 20 + math.E - 20*math.Exp(-0.2*math.Sqrt(squares)) - math.Exp(waves)
}

// bowl has parameters that matter less and less.
func bowl(x []float64) (loss float64) {
	for d, best := range []float64{0.65, 0.3, 0.8, 0.45}[:len(x)] {
		loss += 4 * square(x[d]-best) / float64(d+1)
	}
	return loss
}

// cliff diverges just beyond its best, as a loss does with the learning rate.
func cliff(x []float64) float64 {
	if x[0] > 0.7 {
		return math.Pow(10, 30*x[0]-18)
	}
	return bowl(x)
}

// failures fails in a corner close to its best, as a trial runs out of memory.
func failures(x []float64) float64 {
	if x[0]*x[2] > 0.56 || x[1] > 0.8 {
		return math.NaN()
	}
	return bowl(x)
}

// choice has a best place for each word, as each optimizer has its own best rate.
func choice(x []float64) float64 {
	word := int(x[3])
	shift, floor := []float64{0.3, -0.2, 0, 0.1, 0.4}[word], []float64{0.1, 0.5, 0.3, 0, 1}[word]
	return floor + bowl([]float64{x[0] + shift, x[1], x[2]})
}

// The best that keeps to the limit has x[0] = 0.45 and x[2] = 0.2.
func limitedLoss(x []float64) float64   { return bowl(x) - 0.64 }
func limitedExcess(x []float64) float64 { return x[0] + x[2] - 0.65 }

// zdt returns one of the problems of Zitzler, Deb and Thiele (2000).
func zdt(name string, shape func(ratio, first float64) float64) function {
	second := func(x []float64) float64 {
		g := 1 + 3*(x[1]+x[2]+x[3])
		return g * shape(x[0]/g, x[0])
	}
	return function{name: name, parameters: 4, trials: 60, loss: func(x []float64) float64 { return x[0] },
		further: []objective{second}, reference: []float64{1.1, 3}}
}

func currin(x []float64) float64 {
	a := x[0]
	return (1 - math.Exp(-0.5/x[1])) * (((2300*a+1900)*a+2092)*a + 60) / (((100*a+500)*a+4)*a + 20)
}

// dtlz2 returns one coordinate of a front that is an eighth of a sphere.
func dtlz2(first, second func(angle float64) float64) objective {
	return func(x []float64) float64 {
		radius := 1.0
		for _, u := range x[2:] {
			radius += square(u - 0.5)
		}
		return radius * first(x[0]*math.Pi/2) * second(x[1]*math.Pi/2)
	}
}
