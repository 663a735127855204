package insight

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/optimize"
	"gonum.org/v1/gonum/stat"
)

// observation is a point of the unit cube and the value found there.
type observation struct {
	x []float64
	y float64
}

// model is a Gaussian process with a Matérn 3/2 kernel and a relevance for each
// parameter (Rasmussen and Williams, 2006, chapter 5). It learns from trials
// that lie close together that a parameter is idle, and so does not credit it
// with what sets those trials apart from the rest. A random forest does.
type model struct {
	points [][]float64
	// values are standardised.
	values *mat.VecDense
	// unordered marks the parameters whose values are only equal or not.
	unordered []bool

	// relevance is one over the squared length scale of each parameter.
	relevance []float64
	// signal and noise are variances.
	signal, noise float64
	// inverse is that of the covariance, and weights its product with the values.
	inverse mat.SymDense
	weights mat.VecDense
}

// fit returns the most probable model, and the logarithm of how much more
// probable the data are under it than as pure noise.
func fit(data []observation, unordered []bool) (m *model, logOdds float64) {
	m = &model{unordered: unordered, relevance: make([]float64, len(unordered))}
	values := make([]float64, len(data))
	for i, o := range data {
		m.points, values[i] = append(m.points, o.x), o.y
	}
	mean, deviation := stat.PopMeanStdDev(values, nil)
	for i := range values {
		values[i] = (values[i] - mean) / deviation
	}
	m.values = mat.NewVecDense(len(values), values)

	// The optimiser wants the cost and the gradient apart, and asks for them in that order.
	gradient := make([]float64, len(unordered)+2)
	problem := optimize.Problem{
		Func: func(logs []float64) float64 { return m.cost(logs, gradient) },
		Grad: func(out, _ []float64) { copy(out, gradient) },
	}
	start := slices.Repeat([]float64{math.Log(4 / float64(len(unordered)))}, len(gradient))
	start[len(start)-2], start[len(start)-1] = 0, math.Log(0.2)
	// A line search that fails near the optimum still leaves the best point so far.
	found, _ := optimize.Minimize(problem, start, &optimize.Settings{FuncEvaluations: 50, GradientThreshold: 0.05}, &optimize.LBFGS{})
	return m, float64(len(data))/2 - m.cost(found.X, gradient)
}

// cost sets the relevances, the signal and the noise from their logarithms. It
// returns the negative log posterior, less a constant, and fills in its gradient.
func (m *model) cost(logs, gradient []float64) float64 {
	const leastNoise = 1e-3
	dimensions, n := len(m.relevance), len(m.points)
	for d := range m.relevance {
		m.relevance[d] = math.Exp(logs[d])
	}
	m.signal, m.noise = math.Exp(logs[dimensions]), math.Exp(logs[dimensions+1])
	covariance := mat.NewSymDense(n, nil)
	for i, a := range m.points {
		for j, b := range m.points[:i] {
			covariance.SetSym(i, j, m.kernel(m.distance(a, b)))
		}
		covariance.SetSym(i, i, m.signal+m.noise+leastNoise)
	}
	var factor mat.Cholesky
	if !factor.Factorize(covariance) || factor.InverseTo(&m.inverse) != nil {
		return math.MaxFloat32
	}
	m.weights.MulVec(&m.inverse, m.values)

	cost := (mat.Dot(m.values, &m.weights)+factor.LogDet())/2 + m.prior(logs, gradient)
	for i, a := range m.points {
		for j, b := range m.points[:i] {
			slope := m.inverse.At(i, j) - m.weights.AtVec(i)*m.weights.AtVec(j)
			gradient[dimensions] += slope * covariance.At(i, j)
			slope *= -1.5 * m.signal * math.Exp(-math.Sqrt(3*m.distance(a, b)))
			for d, relevance := range m.relevance {
				gradient[d] += slope * relevance * m.gap(d, a[d], b[d])
			}
		}
		slope := (m.inverse.At(i, i) - m.weights.AtVec(i)*m.weights.AtVec(i)) / 2
		gradient[dimensions] += slope * m.signal
		gradient[dimensions+1] += slope * m.noise
	}
	return cost
}

// prior starts the cost and its gradient. It holds a parameter to be idle until
// the data say otherwise, and the signal to be about as large as the values.
func (m *model) prior(logs, gradient []float64) (cost float64) {
	const strength = 0.7
	for d, relevance := range m.relevance {
		cost += strength * math.Sqrt(relevance)
		gradient[d] = strength * math.Sqrt(relevance) / 2
	}
	signal := len(m.relevance)
	gradient[signal], gradient[signal+1] = logs[signal], 0
	return cost + logs[signal]*logs[signal]/2
}

// gap is the squared distance along one parameter.
func (m *model) gap(dimension int, a, b float64) float64 {
	if m.unordered[dimension] && a != b {
		return 0.5
	}
	return (a - b) * (a - b)
}

// distance is squared, and weighs each parameter by its relevance.
func (m *model) distance(a, b []float64) (sum float64) {
	for d, relevance := range m.relevance {
		sum += relevance * m.gap(d, a[d], b[d])
	}
	return sum
}

func (m *model) kernel(distance float64) float64 {
	r := math.Sqrt(3 * max(distance, 0))
	return m.signal * (1 + r) * math.Exp(-r)
}

// changes returns by how much the prediction at a point changes when each
// parameter in turn takes its value from another point.
func (m *model) changes(point, other []float64) []float64 {
	changes := make([]float64, len(point))
	for i, known := range m.points {
		distance := m.distance(point, known)
		before := m.kernel(distance)
		for d, relevance := range m.relevance {
			moved := distance + relevance*(m.gap(d, other[d], known[d])-m.gap(d, point[d], known[d]))
			changes[d] += m.weights.AtVec(i) * (m.kernel(moved) - before)
		}
	}
	return changes
}

// explained returns the share of the variance that the model predicts when
// each observation in turn is left out.
func (m *model) explained() float64 {
	missed := 0.0
	for i := range m.points {
		missed += math.Pow(m.weights.AtVec(i)/m.inverse.At(i, i), 2)
	}
	return 1 - missed/float64(len(m.points))
}
