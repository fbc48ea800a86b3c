public class Ask {
    public static void main(String[] args) {
        System.out.print(args.length > 0 ? args[0] : "");
        System.out.println("got=" + new java.util.Scanner(System.in).nextLine());
    }
}
