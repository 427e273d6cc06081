package table

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func readTexts(t *testing.T, texts ...string) (*Table, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	var paths []string
	for i, text := range texts {
		paths = append(paths, fmt.Sprint("f", i+1))
		if err := os.WriteFile(paths[i], []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return ReadFiles(paths, Options{})
}

func TestFilesAreJoinedByName(t *testing.T) {
	for _, test := range []struct{ first, second, want string }{
		{"a,b\n1,x\n", "B;a\ny;2\n", "a[1|2] b[x|y]"},
		{"a,b\n1,x\n", `{"b":"y","a":2,"c":"z"}`, "a[1|2] b[x|y] c[|z]"},
		{"a,b\n", "b,a\ny,2\n", "a[2] b[y]"},
		{"b,a\nx,1\ny,2\nTotal,3\n", "a,b\n4,z\n", "b[x|y|z] a[1|2|4]"},
		{"a,b\n1.234,x\n", "a;b\n1,234;y\n2,5;z\n", "a[1.234|1.234|2.5] b[x|y|z]"},
		{"a,b\n\"1,234\",x\n", "a;b\n7;y\n", "a[1234|7] b[x|y]"},
		{"a,b\n7,0.5\n", "a;b\n1.234;2,5\n", "a[7|1234] b[0.5|2.5]"},
		{"a,b\n1.234 kg,x\n", "a;b\n1.234 kg;y\n2,5 kg;z\n", "a[1.234|1234|2.5] b[x|y|z]"},
		{"d,b\n01/02/2024,x\n13/02/2024,x\n", "d,b\n01/02/2024,y\n02/13/2024,y\n", "d[2024-02-01|2024-02-13|2024-01-02|2024-02-13] b[x|x|y|y]"},
		{"d,b\n01/02/2024,x\n", "d,b\n13/02/2024,y\n", "d[2024-02-01|2024-02-13] b[x|y]"},
	} {
		if got := summary(readTexts(t, test.first, test.second)); got != test.want {
			t.Errorf("%q and %q: got %s", test.first, test.second, got)
		}
	}
}

func TestFilesThatDoNotJoin(t *testing.T) {
	for want, texts := range map[string][]string{
		`f2: it has a column "cost" and no column "price", which f1 has`: {"a,price\n1,2\n", "a,cost\n1,2\n"},
		`f2: column "a" has plain numbers in only one`:                   {"a,b\n16%,2\n", "a,b\n0.16,2\n"},
		`f2: line 2, column "a": "1.234" could have`:                     {"a,b\n1.5,2\n", "a;b\n1.234;2\n"},
	} {
		if _, err := readTexts(t, texts...); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if _, err := ReadFiles([]string{"f1", "./f1"}, Options{}); err == nil || !strings.Contains(err.Error(), "given twice") {
		t.Errorf("got %v", err)
	}
}

func TestAJoinedRowKnowsItsFile(t *testing.T) {
	joined, err := readTexts(t, "a,b\n1,2\n3,4\n", "b,a\n5,6\n\n7,oops\n")
	if err != nil {
		t.Fatal(err)
	}
	for _, table := range []*Table{joined, joined.Select([]int32{3, 0})} {
		if _, err := table.Columns[0].Numbers(); err == nil || err.Error() != `f2: line 4, column "a": "oops" is not a number` {
			t.Errorf("got %v", err)
		}
	}
}

func TestHeadersInTheMiddle(t *testing.T) {
	for text, want := range map[string]string{
		"a,b,y\n1,2,p\nB,y,a\n4,q,3\n6,r,5\na,b,y\n7,8,s\ny,a,b\n": "a[1|3|5|7] b[2|4|6|8] y[p|q|r|s]",
		"a,b\nx,y\nb,a\nq,p\n":                 "a[x|p] b[y|q]",
		"A,B,C\nB,A,C\nA,B,C\nC,B,A\n":         "A[B|A|C] B[A|B|B] C[C|C|A]",
		",0,1,y\n0,1,0,p\n1,0,1,y\n":           "column1[0|1] 0[1|0] 1[0|1] y[p|y]",
		"a,b,y\n1,2,3\n1,2,3\na,cost,y\n4,5,6": "data: line 4: " + errOtherHeader.Error(),
	} {
		for _, size := range []int{8, 1 << 19} {
			withBlockSize(t, size)
			if got := summary(readString(text, Options{})); got != want {
				t.Errorf("%q: got %s", text, got)
			}
		}
	}
}

func TestAReorderingLastsThroughLaterBlocks(t *testing.T) {
	withBlockSize(t, 100)
	read := mustRead(t, "a,b\n"+strings.Repeat("1,2\n", 9000)+"b,a\n"+strings.Repeat("2,1\n", 9000))
	if _, levels := read.Columns[0].Labels(); len(levels) != 1 || read.Rows() != 18000 || read.Line(17999) != 18002 {
		t.Errorf("%d rows hold %q", read.Rows(), levels)
	}
}

func TestEveryRowOfDataIsKept(t *testing.T) {
	for text, want := range map[string]string{
		"x,y\n-,-\n1,2\n3,4\n":                 "x[NaN|1|3] y[NaN|2|4]",
		"k,x\n-,-\np,2\nq,4\n":                 "k[-|p|q] x[NaN|2|4]",
		"x,y\n-,\n1,2\n3,4\n":                  "x[NaN|1|3] y[NaN|2|4]",
		"k,x\n(other),-\np,2\nq,4\n":           "k[(other)|p|q] x[NaN|2|4]",
		"ID SIGMA(1,1) y\n1 0.5 2\n2 0.25 3\n": "ID[1|2] SIGMA(1,1)[0.5|0.25] y[2|3]",
	} {
		if got := summary(readString(text, Options{})); got != want {
			t.Errorf("%q: got %s", text, got)
		}
	}
}

func TestLayoutsNameAFileWithNoHeader(t *testing.T) {
	o := Options{Layouts: [][]string{{"column1", "column2", "column3"}, {"column2", "column3"}}}
	for text, want := range map[string]string{
		"p,1,2\nq,3,4\n":         "column1[p|q] column2[1|3] column3[2|4]",
		"1,x\n":                  "column2[1] column3[x]",
		"u,v\nw,x\n":             "column2[u|w] column3[v|x]",
		"column3,column2\n1,2\n": "column3[1] column2[2]",
		"age,height\n1,2\n":      "age[1] height[2]",
	} {
		if got := summary(readString(text, o)); got != want {
			t.Errorf("%q: got %s", text, got)
		}
	}
}
